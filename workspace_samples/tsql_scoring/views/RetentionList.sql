CREATE VIEW dbo.RetentionList AS
SELECT TOP (100) SubscriberId, FeeAtRisk
FROM dbo.ChurnScore
WHERE Risk > 0.5
ORDER BY FeeAtRisk DESC;
GO
