defaultProject: shop
defaultLocation: EU
defaultDataset: mart
defaultAssertionDataset: checks
vars:
  rawDataset: raw
