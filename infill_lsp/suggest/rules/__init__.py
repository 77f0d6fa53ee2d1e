"""One small named rule for each way of shaping what the model says."""
