// Marks what the libraries export. Everything else in them is hidden.
#pragma once

#define TEGULA_API __attribute__((visibility("default")))
