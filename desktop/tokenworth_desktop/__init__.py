"""The Qt app: views and their state, with no arithmetic."""
