<system version="1">
  <cpu numaid="0" arch="x86_64">
    <pci busid="0000:10:00.0" class="0x060400" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:11:00.0" class="0x030200" vendor="0x10de" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="0" sm="100" rank="0" gdr="1">
          <nvlink target="0000:e0:00.0" count="9" tclass="0x068000"/>
          <nvlink target="0000:e1:00.0" count="9" tclass="0x068000"/>
        </gpu>
      </pci>
      <pci busid="0000:12:00.0" class="0x030200" vendor="0x10de" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="1" sm="100" rank="1" gdr="1">
          <nvlink target="0000:e0:00.0" count="9" tclass="0x068000"/>
          <nvlink target="0000:e1:00.0" count="9" tclass="0x068000"/>
        </gpu>
      </pci>
      <pci busid="0000:13:00.0" class="0x020700" link_speed="16.0 GT/s PCIe" link_width="8">
        <nic>
          <net name="mlx5_0" dev="0" speed="100000" port="1" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
</system>
