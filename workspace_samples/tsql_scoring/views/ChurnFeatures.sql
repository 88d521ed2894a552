CREATE VIEW dbo.ChurnFeatures AS
SELECT
    s.SubscriberId,
    s.MonthlyFee,
    calls.Total * 1.0 / (DATEDIFF(month, s.JoinedOn, GETDATE()) + 1) AS CallsPerMonth
FROM dbo.Subscriber AS s
CROSS APPLY (
    SELECT COUNT(c.CallId) AS Total
    FROM dbo.SupportCall AS c
    WHERE c.SubscriberId = s.SubscriberId
) AS calls
WHERE s.IsActive = 1;
GO
