"""Search services, one to a file, behind the `Service` Protocol in `service.py`."""
