#include "access/rights.hpp"
