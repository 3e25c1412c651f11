<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 4 hosts of 16 cores on one switch. Ranks on one host talk through its loopback link. -->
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
  <cluster id="switch" prefix="node-" suffix="" radical="0-3" speed="1Gf" core="16"
           bw="100Gbps" lat="1us" loopback_bw="20GBps" loopback_lat="200ns"/>
</platform>
