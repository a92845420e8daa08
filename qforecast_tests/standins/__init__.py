"""Local stand-ins for outside services, on loopback. They follow the services' documented behaviour."""
