CREATE TABLE dbo.Subscriber (
    SubscriberId  int IDENTITY PRIMARY KEY,
    JoinedOn      date NOT NULL,
    MonthlyFee    money NOT NULL,
    IsActive      bit NOT NULL
);
GO

CREATE TABLE dbo.SupportCall (
    CallId        int IDENTITY PRIMARY KEY,
    SubscriberId  int NOT NULL REFERENCES dbo.Subscriber (SubscriberId),
    CalledAt      datetime2 NOT NULL
);
GO

CREATE TABLE dbo.Model (
    Name     nvarchar(50) PRIMARY KEY,
    Payload  varbinary(max) NOT NULL
);
GO

CREATE TABLE dbo.ChurnScore (
    SubscriberId  int PRIMARY KEY,
    MonthlyFee    money NOT NULL,
    Risk          float NOT NULL,
    FeeAtRisk     AS MonthlyFee * Risk
);
GO
