"""Turns rustdoc's description of the public API into Rust that compiles only while that API holds."""
