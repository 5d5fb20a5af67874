"""The Ray Serve application. `settings` and `versions` do not import Ray."""
