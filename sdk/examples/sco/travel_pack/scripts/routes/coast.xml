<route name="coast">
  <stop>North Harbor</stop>
  <stop>Salt Flats</stop>
</route>
