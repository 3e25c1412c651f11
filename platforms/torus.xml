<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 hosts in a 4 x 4 x 4 torus. -->
<platform version="4.1">
  <!-- With these, stock smpirun gives latency + size / bandwidth. -->
  <config>
    <prop id="network/TCP-gamma" value="0"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="network/weight-S" value="0"/>
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="smpi/lat-factor" value="0:1"/>
    <prop id="smpi/host-speed" value="1Gf"/>
  </config>
  <!-- SimGrid 4 crashes on such a cluster outside a zone. -->
  <zone id="mpitwin:platform" routing="Full">
    <cluster id="torus" prefix="node-" suffix="" radical="0-63" speed="1Gf"
             topology="TORUS" topo_parameters="4,4,4"
             bw="100Gbps" lat="1us" loopback_bw="20GBps" loopback_lat="200ns"/>
  </zone>
</platform>
