"""One small reader for each format that users bring."""
