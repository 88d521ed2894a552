publish("best_days", { type: "view" }).query(
  (ctx) => `SELECT region, MAX_BY(day, net) AS day FROM ${ctx.ref("revenue")} GROUP BY region`
);
