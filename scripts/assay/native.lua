---@meta assay.native
-- What app/script gives to assay's own scripts. Users' scripts never see this module.
-- luacheck: no unused args

---A set of a snapshot's rows.
---@class assay.RowSet
---@operator band(assay.RowSet): assay.RowSet
---@operator bor(assay.RowSet): assay.RowSet
---@operator sub(assay.RowSet): assay.RowSet
---@operator len: integer
---@field first fun(self, most: integer): integer[] The numbers of its first rows.

---Says whether one value passes.
---@alias assay.Test fun(value: assay.Value): boolean

---A snapshot's rows, in numbered groups. Each method looks at the rows of `scope` alone.
---@class assay.Groups
---@field counts fun(self, scope: assay.RowSet): table<integer, integer> Leaves out empty groups.
---@field rows fun(self, scope: assay.RowSet, groups: integer[]): assay.RowSet
---@field repeats fun(self, scope: assay.RowSet): assay.RowSet The rows beyond each group's first.
---@field dissenters fun(self, scope: assay.RowSet, parts: assay.Groups): assay.RowSet
---@field matched fun(self, scope: assay.RowSet, other: assay.Groups, its_scope): assay.RowSet

---@class assay.Condition
---@field rows fun(self, truth: boolean): assay.RowSet Those for which it is true, or is false.
---@field warn_of_invalid fun(self) Gives a notice of the invalid values that it leaves out.

---A snapshot's rows. Columns are given by position, and must have been loaded.
---@class assay.LoadedTable
---@field condition fun(self, sql: string): assay.Condition, integer[] With the columns it reads.
---@field load fun(self, columns: integer[], conditions: assay.Condition[]) One scan for all.
---@field all fun(self): assay.RowSet
---@field nulls fun(self, column: integer): assay.RowSet
---@field misfits fun(self, column: integer): assay.RowSet
---@field failing fun(self, column: integer, test: assay.Test): assay.RowSet
---@field disorder fun(self, column: integer, by: assay.Groups, scope, is_strict): assay.RowSet
---@field each_value fun(self, column: integer, scope, test: function, is_progress): assay.RowSet
---@field groups fun(self, columns: integer[]): assay.Groups
---@field join fun(self, ours: integer[], other, theirs: integer[]): assay.Groups, assay.Groups
---@field labels fun(self, columns: integer[], by: assay.Groups, scope): table<integer, string>
---@field sums fun(self, column: integer, by: assay.Groups, scope): table<integer, string>
---@field parts fun(self, columns: integer[], by: assay.Groups, scope): table<integer, integer>
---@field witnesses assay.Witnesses

---For each entry of one of a column's lists, the numbers of its first rows. See sift/witnesses.h.
---@alias assay.Witnesses fun(self, column, kind: string, entries: any[], wanted: integer[]): any[]

---@class assay.NativeXml
---@field open fun(self, name: string)
---@field attribute fun(self, name: string, value: assay.Value)
---@field text fun(self, value: assay.Value)
---@field close fun(self)
---@field finish fun(self)

---@class assay.Native
---@field load_built_in fun(path: string, globals: table): function? By its path under scripts/.
---@field built_in_text fun(path: string): string
---@field built_in_paths fun(folder: string): string[]
---@field read_script fun(path: string): string
---@field real_path fun(path: string): string? Absolute and without links; nil if it is not there.
---@field script_position fun(): string?, integer? The file and line that a script has reached.
---@field try fun(place: string, work: function, ...): string? Within the limits; returns any error.
---@field pulse fun() Counts as progress.
---@field notice fun(text: string)
---@field run fun(sql: string, ...): table[], string[] One of assay's own statements.
---@field run_on_scratch fun(sql: string, ...): table[], string[] On `Frame.parts`, or staged rows.
---@field stage_rows fun(fields: string[]) For a job: reads the source of an encoded load.
---@field on_original fun(work: function, ...): ... On the workbench behind an export's copy.
---@field rows_table fun(snapshot_id: integer): string? In that workbench, unless under --redact.
---@field provide_lists fun(snapshot_id: integer) Brings its columns' lists into the copy.
---@field route_query fun(sql: string): boolean Whether it runs there. Fails for masked rows.
---@field query fun(sql: string, ...): table[], string[] A script's SQL, which may only read.
---@field query_on_scratch fun(sql: string, ...): table[], string[] A query on staged rows.
---@field tables_named fun(sql: string): string[] Which need not exist. Fails for bad syntax.
---@field looks_typed fun(snapshot_id: integer, position: integer): boolean Mostly numbers or dates.
---@field transaction fun(work: function) Joins the one that is open, if any is.
---@field find_snapshot fun(reference: string): integer Makes its profile if there is none.
---@field baseline_id fun(snapshot_id: integer): integer 0 if it has no baseline.
---@field set_standing fun(snapshot_id: integer, standing: string)
---@field check_drift_settings fun(settings: string[])
---@field drift fun(before: integer, after: integer, settings: string[]): string[] The significant.
---@field frame fun(snapshot_id: integer): assay.LoadedTable
---@field decimal fun(value: any): string? Canonical text; nil for what is no finite number.
---@field compare fun(a: number|string, b: number|string): integer
---@field add fun(a: number|string, b: number|string): string
---@field multiply fun(a: number|string, b: number|string): string
---@field typed fun(type: string, canonical: string): assay.Value
---@field spell fun(value: assay.Value): string
---@field type_of fun(text: string): string
---@field test fun(kind: string, type: string, operands: table, equality?: string): assay.Test
---@field fold fun(text: string): string
---@field name_key fun(name: string): string
---@field name_words fun(name: string): string[], boolean
---@field name_advice fun(name: string, names: string[]): string
---@field count_text fun(count: integer): string
---@field share_text fun(part: integer, whole: integer): string
---@field value_text fun(value: assay.Value): string Visible, and cut short.
---@field write fun(...: assay.Value)
---@field csv_field fun(value: assay.Value, guards_formulas: boolean): string
---@field markdown_text fun(value: assay.Value): string
---@field json_string fun(value: assay.Value): string
---@field written fun(): integer The bytes of output so far.
---@field xml fun(is_dotnet: boolean): assay.NativeXml
---@field page_json fun(value: any): string With no `<`. False is null, and unsafe integers text.
---@field sha256 fun(text: string): string In base 64.
---The rest is there for the report alone. All but the last run within `on_original`.
---@field cells fun(snapshot_id: integer, rows_json: string): any[][] Number first; null is false.
---A masked cell is true. `failures` gives false for a result that may not be shown.
---@field drill fun(frame: assay.LoadedTable, options: table, most: integer): integer[] As `assay rows`.
---@field failures fun(snapshot_id, finding_id, most): any[]?, string[]? Numbers, or cells, names.
---@field changes fun(before: integer, after: integer): table[] Like rows of assay_changes.
---@field diff_baseline fun(snapshot_id: integer): integer? The load that `diff` compares it with.
---@field history fun(snapshot_id: integer, is_whole: boolean): assay.Series[]
local native = {}

---One figure over all loads of a dataset.
---@class assay.Series
---@field column_name string?
---@field figure string
---@field is_metric boolean
---@field values (number|string|false)[]
---@field is_unusual boolean[]

---The one global that rule and export scripts get beyond Lua's own.
---@type assay.RuleApi|assay.ExportApi
assay = nil -- luacheck: ignore

return native
