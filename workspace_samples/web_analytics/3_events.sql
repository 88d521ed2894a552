CREATE VIEW human_events AS
SELECT *
FROM tracking.events
WHERE user_agent NOT LIKE '%bot%';
