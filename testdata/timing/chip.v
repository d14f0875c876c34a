// One of everything that is timed: two clocks, a divider, a clock gate, latches, a bus and a RAM.
module chip (clk, clk2, reset_n, mode, in, out);
  input clk, clk2, reset_n, mode;
  input [2:0] in;
  output [3:0] out;
  wire [1:0] word;
  BUF4 root (.A(clk), .Z(ck));
  INV turn (.A(ck), .Z(ck_n));
  DFF half (.CK(ck), .D(half_n), .Q(ck_half));
  INV toggle (.A(ck_half), .Z(half_n));
  AND2 gate (.A(ck), .B(n2), .Z(ck_gated));
  TIE0 tie (.Z(zero));

  DFF a (.CK(ck), .D(n6), .Q(qa));
  DFFR b (.CK(ck), .RN(reset_n), .D(n4), .Q(qb));
  DFF c (.CK(clk2), .D(n5), .Q(qc));
  DFF d (.CK(ck_n), .D(n3), .Q(qd));
  DFF e (.CK(ck_half), .D(n5), .Q(qe));
  DFF f (.CK(ck_gated), .D(bus), .Q(qf));
  LATCH high (.G(ck), .D(n7), .Q(q_high));
  LATCH low (.G(ck_n), .D(n4), .Q(q_low));
  RAM ram (.clk(ck), .d({n5, qf}), .q(word));

  NAND2 g1 (.A(in[0]), .B(qa), .Z(n1));
  XOR2 g2 (.A(n1), .B(qb), .Z(n2));
  BUF g3 (.A(n2), .Z(n3));
  MUX2 g4 (.A(n3), .B(word[0]), .S(mode), .Z(n4));
  XOR2 g5 (.A(n4), .B(qc), .Z(n5));
  NAND2 g6 (.A(n5), .B(in[1]), .Z(n6));
  XOR2 g7 (.A(q_low), .B(zero), .Z(n7));
  AND2 g8 (.A(qa), .B(zero), .Z(n8));
  TBUF t1 (.A(word[1]), .E(in[2]), .Z(bus));
  TBUF t2 (.A(qe), .E(qd), .Z(bus));
  BUF o0 (.A(n6), .Z(out[0]));
  INV o1 (.A(q_high), .Z(out[1]));
  XOR2 o2 (.A(n8), .B(qe), .Z(out[2]));
  BUF o3 (.A(in[2]), .Z(out[3]));
endmodule
