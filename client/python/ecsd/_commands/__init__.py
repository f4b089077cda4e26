"""From a method's arguments to commands: alone, in batches, or as watches."""
