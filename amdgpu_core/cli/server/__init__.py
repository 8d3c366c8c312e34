"""`amdgpu server`: a launcher runs the user's command, a supervisor hands each client to a worker that stays warm."""
