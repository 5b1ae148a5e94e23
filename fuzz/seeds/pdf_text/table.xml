<doc>
<block>
<line xMin="9" yMin="9" xMax="50" yMax="21"><word xMin="9" yMin="9" xMax="50" yMax="21">Boat</word></line>
<line xMin="9" yMin="23" xMax="50" yMax="35"><word xMin="9" yMin="23" xMax="50" yMax="35">Heron</word></line>
<line xMin="9" yMin="37" xMax="50" yMax="49"><word xMin="9" yMin="37" xMax="50" yMax="49">Swift</word></line>
</block>
<block>
<line xMin="99" yMin="9" xMax="140" yMax="21"><word xMin="99" yMin="9" xMax="140" yMax="21">Tons</word></line>
<line xMin="99" yMin="23" xMax="140" yMax="35"><word xMin="99" yMin="23" xMax="140" yMax="35">12</word></line>
<line xMin="99" yMin="37" xMax="140" yMax="49"><word xMin="99" yMin="37" xMax="140" yMax="49">40</word></line>
</block>
<block>
<line xMin="189" yMin="9" xMax="230" yMax="21"><word xMin="189" yMin="9" xMax="230" yMax="21">(שם)</word></line>
<line xMin="189" yMin="23" xMax="230" yMax="35"><word xMin="189" yMin="23" xMax="230" yMax="35">ريخ</word></line>
<line xMin="189" yMin="37" xMax="230" yMax="49"><word xMin="189" yMin="37" xMax="230" yMax="49">a b</word></line>
</block>
</doc>
