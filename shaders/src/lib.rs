//! Part of Throng.
