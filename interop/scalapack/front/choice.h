// TEGULA_ROUTINES.
#pragma once

/// Sets the choice of each routine. Ends the program if the variable has a word that it does not know.
void choose_routines(void);
