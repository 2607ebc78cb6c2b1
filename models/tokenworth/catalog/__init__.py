"""Systems, models, measurements, rates and regions: bundled and the user's own."""
