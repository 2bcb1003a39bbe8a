-- Columns that likely hold personal data. The engine finds them, since that takes all their values.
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
