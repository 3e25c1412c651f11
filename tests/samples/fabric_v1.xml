<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="network/TCP-gamma" value="0" />
    <prop id="network/crosstraffic" value="0" />
    <prop id="network/weight-S" value="0" />
    <prop id="smpi/bw-factor" value="0:1" />
    <prop id="smpi/coll-selector" value="ompi" />
    <prop id="smpi/host-speed" value="1Gf" />
    <prop id="smpi/lat-factor" value="0:1" />
    <prop id="smpi/reduce" value="binomial" />
  </config>
  <zone id="mpitwin:platform" routing="Full">
    <prop id="mpitwin/assumed" value="bandwidths and latencies" />
    <prop id="mpitwin/fabric" value="1" />
    <prop id="mpitwin/fabric/cables" value="0,4,host,0;1,4;2,5;3,5;4,6,uplink1,0;4,7;4,8;5,6;5,7;5,8" />
    <prop id="mpitwin/fabric/failed" value="5" />
    <prop id="mpitwin/fabric/groups" value="s0%2B2,0;l0,0;l1,0" />
    <prop id="mpitwin/fabric/hosts" value="h0,1;h1,1;h2,2;h3,2" />
    <prop id="mpitwin/fabric/routing" value="adaptive" />
    <prop id="mpitwin/fabric/stand_in" value="75000000000,1e-06" />
    <prop id="mpitwin/fabric/switches" value="l0,1;l1,2;s0,0;s1,0;s2,0" />
    <prop id="mpitwin/fabric/values" value="10 12500000000 1e-06 0 0 0" />
    <prop id="mpitwin/for_stock_smpirun" value="smpi/coll-selector:ompi smpi/reduce:binomial" />
    <zone id="mpitwin:links" routing="None">
      <link id="l0-uplink" bandwidth="200Gbps" latency="1us" sharing_policy="SPLITDUPLEX" />
      <link id="l1-uplink" bandwidth="300Gbps" latency="1us" sharing_policy="SPLITDUPLEX" />
      <link id="h0-link" bandwidth="100Gbps" latency="1us" sharing_policy="SPLITDUPLEX" />
      <link id="loopback" bandwidth="160Gbps" latency="200ns" sharing_policy="FATPIPE" />
      <link id="h1-link" bandwidth="100Gbps" latency="1us" sharing_policy="SPLITDUPLEX" />
      <link id="h2-link" bandwidth="100Gbps" latency="1us" sharing_policy="SPLITDUPLEX" />
      <link id="h3-link" bandwidth="100Gbps" latency="1us" sharing_policy="SPLITDUPLEX" />
    </zone>
    <zone id="s0+2" routing="DijkstraCache">
      <zone id="s0+2:hub" routing="Cluster">
        <router id="s0+2:router" />
      </zone>
      <zone id="l0" routing="Cluster">
        <host id="h0" speed="1Gf" />
        <host id="h1" speed="1Gf" />
        <router id="l0:router" />
        <host_link id="h0" up="h0-link_UP" down="h0-link_DOWN" />
        <host_link id="h1" up="h1-link_UP" down="h1-link_DOWN" />
        <route src="h0" dst="h0" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
        <route src="h1" dst="h1" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
      </zone>
      <zone id="l1" routing="Cluster">
        <host id="h2" speed="1Gf" />
        <host id="h3" speed="1Gf" />
        <router id="l1:router" />
        <host_link id="h2" up="h2-link_UP" down="h2-link_DOWN" />
        <host_link id="h3" up="h3-link_UP" down="h3-link_DOWN" />
        <route src="h2" dst="h2" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
        <route src="h3" dst="h3" symmetrical="NO">
          <link_ctn id="loopback" />
        </route>
      </zone>
      <zoneRoute src="l0" dst="s0+2:hub" gw_src="l0:router" gw_dst="s0+2:router">
        <link_ctn id="l0-uplink" direction="UP" />
      </zoneRoute>
      <zoneRoute src="l1" dst="s0+2:hub" gw_src="l1:router" gw_dst="s0+2:router">
        <link_ctn id="l1-uplink" direction="UP" />
      </zoneRoute>
    </zone>
  </zone>
</platform>
