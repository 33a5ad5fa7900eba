<Project Sdk="Microsoft.NET.Sdk">

  <PropertyGroup>
    <!-- The SDK's own version is the only one that builds with nothing to download. Any from 8 on will do. -->
    <TargetFramework Condition="'$(TargetFramework)' == ''">net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <LangVersion>12</LangVersion>
    <CheckForOverflowUnderflow>false</CheckForOverflowUnderflow>
    <Nullable>enable</Nullable>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <GenerateDocumentationFile>true</GenerateDocumentationFile>
  </PropertyGroup>

</Project>
