-- Statistics of your own, stored with each snapshot: assay check metrics.lua
local orders = assay.dataset "orders"

orders:metric("gift_share", "avg(gift)")
orders:metric("mean_words", function(column)
  local words, rows = 0, 0
  orders:values(column.name, function(_, text, count)
    words, rows = words + select(2, text:gsub("%S+", "")) * count, rows + count
  end)
  return rows > 0 and words / rows or nil
end, { column = "note" })

orders:statistic("gift_share", { max = 0.5, max_change = 0.1 })
orders:statistic("note", "mean_words", { max_decrease = "30%" })
