"""Settings, roles and benches."""
