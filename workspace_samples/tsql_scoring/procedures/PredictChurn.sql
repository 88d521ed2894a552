-- The Python is opaque, so each result column is only assumed to come from the input in its position.
CREATE PROCEDURE dbo.PredictChurn @ModelName nvarchar(50)
AS
BEGIN
    DECLARE @Payload varbinary(max) = (SELECT Payload FROM dbo.Model WHERE Name = @ModelName);

    EXEC sp_execute_external_script
        @language = N'Python',
        @script = N'
import pickle
OutputDataSet = InputDataSet[["SubscriberId", "MonthlyFee"]].copy()
OutputDataSet["Risk"] = pickle.loads(model).predict_proba(InputDataSet[["CallsPerMonth"]])[:, 1]',
        @input_data_1 = N'SELECT SubscriberId, MonthlyFee, CallsPerMonth FROM dbo.ChurnFeatures',
        @params = N'@model varbinary(max)',
        @model = @Payload
    WITH RESULT SETS ((SubscriberId int, MonthlyFee money, Risk float));
END;
GO
