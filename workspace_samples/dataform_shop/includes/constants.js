const STAGING = "staging";

module.exports = { STAGING, VAT: 0.2 };
