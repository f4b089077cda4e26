#pragma once

/// Gives the entity of this name all its health, and returns how much it had.
int heal(const char* name);
