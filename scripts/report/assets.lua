-- The page's style and script, each as one text.
local native = require "assay.native"

local assets = {}

local FOLDER = "report/page/"

---Reads a file of the page, without its indents and without the comments that begin a line.
---@param path string
---@return string
local function read(path)
  local text = ("\n" .. native.built_in_text(FOLDER .. path)):gsub("\n +", "\n")
  return (text:gsub("\n/%*.-%*/", ""):gsub("\n//[^\n]*", ""):gsub("\n+", "\n"))
end

---@return string
function assets.style()
  return read "theme.css" .. read "layout.css" .. read "parts.css" .. read "charts.css"
    .. read "timeline.css"
end

---The report is a single file, so the modules are joined, each after those that it imports. They
---then share one scope, and no two of them may declare the same name.
---@return string
function assets.script()
  local parts, is_added = {}, {}
  local function add(path)
    if not is_added[path] then
      is_added[path] = true
      local text = read(path):gsub('\nimport {[^}]*} from "([^"]+)";', function(imported)
        add(imported:match "^%.%./(.*)" or (path:match "^.*/" or "") .. imported:sub(3))
        return ""
      end)
      parts[#parts + 1] = text:gsub("\nexport ", "\n")
    end
  end
  add "main.js"
  return table.concat(parts)
end

return assets
