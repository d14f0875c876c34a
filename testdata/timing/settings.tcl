set_layer_rc -layer m2 -resistance 0.004 -capacitance 0.0001
set_layer_rc -layer m3 -resistance 0.004 -capacitance 0.0001
set_layer_rc -layer m4 -resistance 0.002 -capacitance 0.0001
set_wire_rc -layer m3
