-- The rows of one snapshot that the page holds. Each statistic asks for its first rows, and gets a
-- list of row numbers. At the end, the lists are cut down to fit the space for rows. Only the cells
-- that a statistic is about are kept, unless the user asked for whole rows.
local detail = require "report.detail"
local evaluation = require "assay.evaluation"
local native = require "assay.native"
local profile = require "assay.profile"

---@class report.Excerpt
---@field snapshot assay.Profile
---@field limits report.Limits
---@field table assay.LoadedTable? If the table is scanned for examples.
---@field urgent integer[][] The lists that show a problem. They get their space first.
---@field others integer[][]
---@field about table<integer[], string[]> By list, the columns that its statistic is about.
---@field stored_names string[]? By position, if the snapshot has rows.
local Excerpt = {}
Excerpt.__index = Excerpt

---@param snapshot assay.Profile
---@param limits report.Limits
---@return report.Excerpt
function Excerpt.new(snapshot, limits)
  local excerpt = { snapshot = snapshot, limits = limits, urgent = {}, others = {}, about = {} }
  if snapshot.rows_table then
    local sql = "SELECT name FROM assay_column WHERE snapshot_id = ? ORDER BY position"
    local stored = native.on_original(native.run, sql, snapshot.snapshot_id)
    excerpt.stored_names = profile.pluck(stored, "name")
  end
  if snapshot.rows_table and snapshot.row_count > 0 and limits.examples > 0 then
    local positions = {}
    for i in ipairs(snapshot.columns) do
      positions[i] = i
    end
    excerpt.table = native.on_original(evaluation.open_table, snapshot)
    excerpt.table:load(positions, {})
  end
  return setmetatable(excerpt, Excerpt)
end

---Frees the loaded table at once, since Lua does not know how much memory it holds.
function Excerpt:__close()
  local _ <close> = self.table
end

---The name under which a column is stored. The page may show a masked name in its place.
---@param name string
---@return string
function Excerpt:stored_name(name)
  return self.stored_names[self.snapshot.columns[name].position]
end

---@param rows integer[]
---@param about string[] The columns whose cells are wanted.
---@param is_urgent? boolean The rows show a problem.
---@return integer[] rows
function Excerpt:ask(rows, about, is_urgent)
  self.about[rows] = about
  table.insert(is_urgent and self.urgent or self.others, rows)
  return rows
end

---@return integer[]?
function Excerpt:sample()
  local rows, count = {}, self.snapshot.rows_table and self.snapshot.row_count or 0
  count = self.limits.with_rows and count or 0
  for row = 1, math.min(self.limits.sample, count) do
    rows[row] = row
  end
  return rows[1] and self:ask(rows, {}, true)
end

---@param options table<string, string|true> Of `assay rows`, and any `column`.
---@param about string[]
---@param is_urgent? boolean
---@return integer[]?
function Excerpt:drill(options, about, is_urgent)
  local max_count = is_urgent and self.limits.failures or self.limits.examples
  return self.table and self:ask(native.drill(self.table, options, max_count), about, is_urgent)
end

---The rows of many entries of a column's list, in one pass.
---@param column assay.Column
---@param kind "values"|"raw texts"|"lengths"|"patterns"|"bins"
---@param entries report.Entry[] Each gets them as its third item.
function Excerpt:attach(column, kind, entries)
  local labels, wanted, places = {}, {}, {}
  for _, entry in ipairs(self.table and entries or {}) do
    local place = places[entry[1]] or #labels + 1
    places[entry[1]], labels[place] = place, entry[1]
    wanted[place] = math.max(wanted[place] or 0, math.min(entry[2], self.limits.examples))
  end
  if labels[1] then
    local found = self.table:sample_rows(column.position, kind, labels, wanted)
    for _, entry in ipairs(entries) do
      entry[3] = self:ask(found[places[entry[1]]], { column.name })
    end
  end
end

---@return number
function Excerpt:row_size()
  local size = 10
  for _, column in ipairs(self.snapshot.columns) do
    size = size + 3 + math.min(column.mean_length or 0, self.limits.characters)
  end
  return size
end

---Every list gets its first row before any gets its second.
---@param lists integer[][]
---@param kept integer[]
---@param is_kept table<integer, true>
---@param max_rows number
local function choose_rows(lists, kept, is_kept, max_rows)
  local place, has_more = 1, true
  while has_more do
    has_more = false
    for _, rows in ipairs(lists) do
      local row = rows[place]
      has_more = has_more or row ~= nil
      if row and not is_kept[row] and #kept < max_rows then
        kept[#kept + 1], is_kept[row] = row, true
      end
    end
    place = place + 1
  end
end

---Gives each column the cells of the rows that its own statistics point to.
---@param rows any[][]
---@param columns table[] As described.
function Excerpt:distribute_cells(rows, columns)
  local by_number = {}
  for _, row in ipairs(rows) do
    by_number[row[1]] = row
  end
  for numbers, names in pairs(self.about) do
    for _, name in ipairs(names) do
      local position = (self.snapshot.columns[name] or {}).position
      for _, number in ipairs(position and numbers or {}) do
        local cells = columns[position].cells or {}
        columns[position].cells, cells[number] = cells, by_number[number][position + 1]
      end
    end
  end
  for _, column in ipairs(columns) do
    local listed = {}
    for number, cell in pairs(column.cells or {}) do
      listed[#listed + 1] = { number, detail.cut(cell, self.limits) }
    end
    table.sort(listed, function(a, b)
      return a[1] < b[1]
    end)
    column.cells = listed[1] and listed
  end
end

---Cuts down the lists and reads their rows. A cell is false if it is null, and true if it is
---masked.
---@param described table The snapshot. It gets whole `rows`, or else `cells` in its columns.
function Excerpt:finish(described)
  local kept, is_kept = {}, {}
  local max_rows = math.max(self.limits.row_bytes / self:row_size(), self.limits.sample)
  for _, lists in ipairs { self.urgent, self.others } do
    choose_rows(lists, kept, is_kept, max_rows)
    for _, rows in ipairs(lists) do
      for i = #rows, 1, -1 do
        if not is_kept[rows[i]] then
          table.remove(rows, i)
        end
      end
    end
  end
  if not kept[1] then
    return
  end
  local rows = native.on_original(native.cells, self.snapshot.snapshot_id, native.page_json(kept))
  if not self.limits.with_rows then
    return self:distribute_cells(rows, described.columns)
  end
  for _, row in ipairs(rows) do
    for i, cell in ipairs(row) do
      row[i] = detail.cut(cell, self.limits)
    end
  end
  described.rows = rows
end

return Excerpt
