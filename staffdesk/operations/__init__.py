"""Running the service: metrics, logs, backups, and what is kept about whom."""
