-- Every failed rule, for a spreadsheet: assay export export_failures.lua -o failures.csv
local failures, headings = assay.sql [[
  SELECT dataset, version, rule, column_name, failed_count, message FROM assay_findings
  WHERE NOT passed ORDER BY dataset, version]]

assay.write(assay.csv(headings))
for _, failure in ipairs(failures) do
  assay.write(assay.csv(failure))
end
