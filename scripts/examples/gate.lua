-- Gate tonight's extract: assay check gate.lua orders.csv
local orders = assay.dataset "orders"

orders:has_columns({ { "order_id", "integer" }, { "total", "decimal" } }, { extra = true })
orders:row_count { min = 100, max_change = "10%" }
orders:rejected_lines { allow = "0.1%" }

orders:not_null { "order_id", "customer" }
orders:unique("order_id", { allow = 1 })
orders:one_of("status", { "new", "paid", "shipped", "refunded" }, { severity = "warn" })
orders:between("quantity", 1, 500, { allow = "0.5%" })
orders:matches("sku", [[SKU-\d{5}]], { allow = "5%", by = "country" })

-- Compare with the last snapshot that passed.
orders:statistic("total", "null_share", { max_increase = "2%" })
orders:check("mean total is steady", function(now, before)
  return not before or now.columns.total.mean < 2 * before.columns.total.mean
end)
