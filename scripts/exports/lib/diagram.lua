-- The tables and foreign keys that a diagram shows, whatever its format.
local diagram = {}

---@class assay.DiagramTable
---@field name string
---@field columns {name: string, type: string, roles: string}[] Those in a primary or foreign key.

---@class assay.DiagramReference
---@field child string
---@field parent string
---@field label string
---@field is_exact boolean
---@field is_optional boolean

---@param profile assay.Profile
---@return assay.DiagramTable
local function describe_table(profile)
  local roles, columns = {}, {}
  for _, name in ipairs(profile.primary_key or {}) do
    roles[name] = "PK"
  end
  for _, reference in ipairs(profile.references) do
    for _, name in ipairs(reference.columns) do
      roles[name] = (roles[name] or ""):find "PK" and "PK, FK" or "FK"
    end
  end
  for _, column in ipairs(profile.columns) do
    columns[#columns + 1] = roles[column.name]
      and { name = column.name, type = column.type, roles = roles[column.name] }
  end
  return { name = profile.dataset, columns = columns }
end

---@param reference assay.Reference
---@param version integer? The version of the parent that is drawn.
---@return string?
local function caveat_of(reference, version)
  if not reference.parent_version then
    return "not measured"
  elseif version and version ~= reference.parent_version then
    return "as of snapshot " .. reference.parent_version
  end
end

---A parent that is not among the exported snapshots is drawn with only its name.
---@return assay.DiagramTable[]
---@return assay.DiagramReference[]
function diagram.gather()
  local profiles, tables, references, is_listed = assay.profiles(), {}, {}, {}
  local versions = {}
  for _, profile in ipairs(profiles) do
    versions[profile.dataset] = profile.version
    tables[#tables + 1], is_listed[profile.dataset] =
      not is_listed[profile.dataset] and describe_table(profile) or nil, true
  end
  for _, profile in ipairs(profiles) do
    for _, reference in ipairs(profile.references) do
      local parent, orphans = reference.parent_dataset, reference.orphan_count or 0
      local caveat = caveat_of(reference, versions[parent])
      tables[#tables + 1], is_listed[parent] =
        not is_listed[parent] and { name = parent, columns = {} } or nil, true
      references[#references + 1] = {
        child = profile.dataset,
        parent = parent,
        label = table.concat(reference.columns, ", ")
          .. (orphans > 0 and " - " .. assay.show.counted(orphans, "orphan") or "")
          .. (caveat and " - " .. caveat or ""),
        is_exact = orphans == 0 and not caveat,
        is_optional = reference.checked_count ~= profile.row_count,
      }
    end
  end
  if #assay.sql "SELECT 1 FROM assay_searches WHERE kind = 'inclusions' LIMIT 1" == 0 then
    assay.notice "only declared foreign keys are drawn; assay discover finds others."
  end
  return tables, references
end

return diagram
