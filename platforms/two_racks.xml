<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 8 hosts in two racks. A rack's uplink is no faster than one host's link, so it is
     oversubscribed 4:1. The links are slow enough for the emulated cluster to carry. -->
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
  <zone id="core" routing="Full">
    <cluster id="rack-0" prefix="node-" suffix="" radical="0-3" speed="1Gf" router_id="gate-0"
             bw="200Mbps" lat="5us" loopback_bw="20GBps" loopback_lat="200ns"/>
    <cluster id="rack-1" prefix="node-" suffix="" radical="4-7" speed="1Gf" router_id="gate-1"
             bw="200Mbps" lat="5us" loopback_bw="20GBps" loopback_lat="200ns"/>
    <link id="rack-0-uplink" bandwidth="200Mbps" latency="5us" sharing_policy="SPLITDUPLEX"/>
    <link id="rack-1-uplink" bandwidth="200Mbps" latency="5us" sharing_policy="SPLITDUPLEX"/>
    <zoneRoute src="rack-0" dst="rack-1" gw_src="gate-0" gw_dst="gate-1">
      <link_ctn id="rack-0-uplink" direction="UP"/>
      <link_ctn id="rack-1-uplink" direction="DOWN"/>
    </zoneRoute>
  </zone>
</platform>
