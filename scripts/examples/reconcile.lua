-- Compare a snapshot with the last one that passed: assay check reconcile.lua
local orders = assay.dataset "orders"

orders:references("order_id", "orders@baseline")
orders:same_count("orders@baseline", { by = "country", allow = "10%" })
orders:same_sum("total", "orders@baseline", "total", { by = "status", allow = 0.01 })

orders:no_rows(
  "no shipped order goes back to new",
  [[SELECT now.order_id FROM orders now JOIN "orders@baseline" before USING (order_id)
    WHERE before.status = 'shipped' AND now.status = 'new']]
)
orders:each_row("totals are whole cents", "total = round(total, 2)")
