-- Helpers for writing messages and raising errors.
local native = require "assay.native"

local words = {}

local MAX_LISTED = 6

---Raises an error. `native.try` adds the position in the user's script to its message.
---@param format string
---@param ... any
function words.fail(format, ...)
  error(format:format(...), 0)
end

---A count with its noun, like "1 row" or "1,234 rows".
---@param count integer
---@param noun string
---@return string
function words.counted(count, noun)
  return ("%s %s%s"):format(native.count_text(count), noun, count == 1 and "" or "s")
end

---Lists the first few items with commas between them, and says how many more there are.
---@generic T
---@param items T[]
---@param describe? fun(item: T): string By default they are shown as values of the data.
---@param max_count? integer
---@return string
function words.list(items, describe, max_count)
  local shown = {}
  for i = 1, math.min(#items, max_count or MAX_LISTED) do
    shown[i] = (describe or native.value_text)(items[i])
  end
  local rest = #items - #shown
  return table.concat(shown, ", ")
    .. (rest > 0 and (" and %s more"):format(native.count_text(rest)) or "")
end

---Fails for a name that is not among those known, and says which was likely meant.
---@param what string Like "orders has no column named".
---@param name string
---@param known string[]
function words.fail_unknown(what, name, known)
  words.fail("%s %s.%s", what, name, native.name_advice(name, table.move(known, 1, #known, 1, {})))
end

---Quotes a name for SQLite.
---@param name string
---@return string
function words.sql_name(name)
  return '"' .. name:gsub('"', '""') .. '"'
end

return words
