"""The parts of scripts/performance."""
