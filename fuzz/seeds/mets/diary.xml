<mets><dmdSec><xmlData><div/></xmlData></dmdSec><fileSec>
<fileGrp USE="OCR-D-IMG"><file ID="a"><FLocat href="1.png"/></file><file ID="b"><FLocat href="file:///srv/img/%C3%A9%202.tif"/></file></fileGrp>
<fileGrp USE="GT"><file ID="c"><FLocat href="../w/page/1.xml"/></file><file ID="d"><FLocat href="w.pdf"/></file></fileGrp>
</fileSec><structMap TYPE="PHYSICAL"><div TYPE="collection"><div TYPE="item"><fptr FILEID="d"/>
<div TYPE="page" ORDER="2" ORDERLABEL="f. 1"><fptr FILEID="a"/><fptr><area FILEID="c"/></fptr></div>
<div ORDER="1"><fptr FILEID="b"/></div>
</div></div></structMap></mets>
