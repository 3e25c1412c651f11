<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 hosts: 4 groups of 2 chassis of 4 routers of 2 hosts. -->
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
    <cluster id="dragonfly" prefix="node-" suffix="" radical="0-63" speed="1Gf"
             topology="DRAGONFLY" topo_parameters="4,2;2,1;4,1;2"
             bw="100Gbps" lat="1us" loopback_bw="20GBps" loopback_lat="200ns"/>
  </zone>
</platform>
