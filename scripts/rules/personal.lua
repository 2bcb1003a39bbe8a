-- Columns that likely hold personal data. They are found during profiling, which sees every value.
for _, dataset in ipairs(assay.datasets()) do
  for _, column in ipairs(dataset.profile.columns) do
    if column.personal and column.personal ~= "annotated as personal" then
      dataset:flag(
        "personal data",
        "likely personal data: " .. column.personal,
        { column = column.name, severity = "warn" }
      )
    end
  end
end
