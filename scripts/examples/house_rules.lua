-- One set of rules for every dataset, with a module beside this file: assay check house_rules.lua
local checksums = require "lib.checksums"

for _, dataset in ipairs(assay.datasets()) do
  dataset:row_count { min = 1 }
  for _, column in ipairs(dataset.profile.columns) do
    local words, is_like_id = assay.words(column.name)
    if is_like_id then
      dataset:not_null(column.name)
    elseif words[#words] == "ean" then
      dataset:each_value(column.name, "check digit holds", function(_, text)
        return checksums.is_ean(text)
      end)
    end
  end
end
