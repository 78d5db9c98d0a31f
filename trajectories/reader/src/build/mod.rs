//! Turns rows into trajectories.
