MODEL (
  name shop.@{state}_orders,
  kind VIEW,
  blueprints ((state := paid), (state := refunded))
);

SELECT id, gross FROM shop.orders WHERE status = @'@state';
