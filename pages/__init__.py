"""One lesson a module, each with a LESSON. No lesson imports another."""
