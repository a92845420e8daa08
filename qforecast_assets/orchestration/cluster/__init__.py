"""The same assets on Celery workers, with Redis, PostgreSQL and a shared study folder."""
