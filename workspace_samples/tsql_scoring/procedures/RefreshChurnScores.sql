CREATE PROCEDURE dbo.RefreshChurnScores
AS
BEGIN
    SET NOCOUNT ON;

    CREATE TABLE #Fresh (SubscriberId int, MonthlyFee money, Risk float);

    INSERT INTO #Fresh
    EXEC dbo.PredictChurn @ModelName = N'churn';

    MERGE dbo.ChurnScore AS score
    USING #Fresh AS fresh ON fresh.SubscriberId = score.SubscriberId
    WHEN MATCHED THEN
        UPDATE SET MonthlyFee = fresh.MonthlyFee, Risk = fresh.Risk
    WHEN NOT MATCHED THEN
        INSERT (SubscriberId, MonthlyFee, Risk) VALUES (fresh.SubscriberId, fresh.MonthlyFee, fresh.Risk)
    WHEN NOT MATCHED BY SOURCE THEN
        DELETE;
END;
GO
