"""NEST's values of the parameters that the examples leave out."""

DEFAULTS = {"E_ex": 0, "E_in": -80, "C_m": 200, "g_L": 10, "E_L": -60, "V_T": -63}
DEFAULTS |= {"g_Na": 20000, "g_K": 6000, "E_Na": 50, "E_K": -90}
DEFAULTS |= {"tau_syn_ex": 5, "tau_syn_in": 10}
