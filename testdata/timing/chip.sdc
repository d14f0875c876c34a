set period 0.4
create_clock -name core -period $period [get_ports clk]
create_clock -name side -period $period [get_ports clk2]
create_generated_clock -name half -source [get_ports clk] -divide_by 2 [get_pins half/Q]
set_input_delay -clock core [expr {0.2 * $period}] [all_inputs -no_clocks]
set_output_delay -clock core [expr {0.1 * $period}] [all_outputs]
