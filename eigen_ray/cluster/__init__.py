"""Running on Ray. `options` and `runner` import it only once there is work for it."""
